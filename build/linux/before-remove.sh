#!/bin/sh
drover=/opt/Drover/resources/drover/bin/drover
if [ "$1" = remove ] && "$drover" service status >/dev/null; then
  "$drover" service uninstall || true
fi
