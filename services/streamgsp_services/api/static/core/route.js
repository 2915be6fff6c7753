// What is open stands in the URL's fragment, so that it survives a reload and can be bookmarked.

/** @typedef {{stream?: string, view?: string, topic?: string}} Route */

/** @returns {Route} */
export const currentRoute = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** @param {Route} route */
export const link = (route) => `#${new URLSearchParams(route)}`;
