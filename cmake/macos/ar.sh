#!/bin/sh
exec "$SHOAL_ZIG" ar "$@"
