#!/bin/sh
# What the lab's containers run. Each tells the witness (witness.ts) what it really does.

line() { echo "$1 $NAMESPACE $POD $VERSION${GREETING:+/$GREETING}"; }
report() { line "$1" | nc 127.0.0.1 "$WITNESS_PORT"; }
# In the background, so that a signal is handled at once.
pause() { sleep "${1:-999999}" & wait $!; }
# The connection ends with the container, whatever ends that.
serve() { { line serving; touch /tmp/ready; sleep 999999; } | nc 127.0.0.1 "$WITNESS_PORT" & }
crash() {
  echo "$1" >&2
  report crashed
  exit "${2:-1}"
}

trap 'exit 0' TERM
[ "$1" != idle ] || pause
[ "$(report starting)" = ok ] || crash 'the database refused the connection'

case $1 in
  serve) pause "${2:-0}"; serve; pause ;;
  serve-and-crash) serve; pause "$2"; crash 'panic: nil map' ;;
  crash) pause "${2:-0}"; crash 'panic: nil map' ;;
  quit) crash 'nothing to do' 0 ;;
  hang) pause ;;
  leak) exec tail /dev/zero ;;
  work) pause "${2:-0}"; report finished ;;
esac
