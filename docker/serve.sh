# Makes keys at the first start, and serves with them. Arguments go to `streamgsp run`.
set -e
[ -e /keys/token ] || streamgsp keys /keys
exec streamgsp run --host 0.0.0.0 --keys /keys --record /recordings "$@"
