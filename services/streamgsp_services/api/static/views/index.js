// The views of a stream. The first that suits it opens by default.

/** @import {Route} from "../core/route.js" */
/** @import {Stream} from "../core/types.js" */
/** @import {Feed} from "../data/feed.js" */
import { anesthesia } from "./anesthesia.js";
import { eeg } from "./eeg.js";
import { markers } from "./markers.js";
import { modules } from "./modules.js";
import { participant } from "./participant.js";
import { plain } from "./plain.js";
import { protocol } from "./protocol.js";

/**
 * @typedef {object} View
 * @property {string} name In URLs.
 * @property {string} title On its tab.
 * @property {(stream: Stream) => boolean} suits
 * @property {(feed: Feed, route: Route) => HTMLElement[]} build Asks the feed for its topics, and
 *   gives the panels.
 */

/** @type {View[]} */
export const VIEWS = [anesthesia, protocol, participant, eeg, modules, markers, plain];
