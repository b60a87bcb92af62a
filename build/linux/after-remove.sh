#!/bin/sh
# electron-builder fills in the names in braces. No data folder is touched.
case $1 in remove | purge) ;; *) exit 0 ;; esac

find /usr/bin/ -maxdepth 1 -lname '/opt/${sanitizedProductName}/*' -delete
profile='/etc/apparmor.d/${executable}'
if [ -f "$profile" ]; then
  apparmor_parser --remove "$profile" 2>/dev/null || true
  rm "$profile"
fi
