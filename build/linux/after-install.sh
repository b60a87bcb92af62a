#!/bin/sh
# electron-builder fills in the names in braces.
set -e
app='/opt/${sanitizedProductName}'

for tool in "$app/${executable}" "$app"/resources/drover/bin/*; do
  link=/usr/bin/$(basename "$tool")
  if [ -e "$link" ] && [ "$(readlink "$link")" != "$tool" ]; then
    echo "$link belongs to another program. Use \"drover $(basename "$tool")\" for Drover's." >&2
  else
    ln -sf "$tool" "$link"
  fi
done

# Chromium's sandbox needs either user namespaces, which Ubuntu grants by an AppArmor profile, or its set-uid helper.
unshare --user true 2>/dev/null || chmod 4755 "$app/chrome-sandbox"
if apparmor_status --enabled 2>/dev/null && apparmor_parser --skip-kernel-load "$app/resources/apparmor-profile" 2>/dev/null; then
  cp "$app/resources/apparmor-profile" '/etc/apparmor.d/${executable}'
  apparmor_parser --replace '/etc/apparmor.d/${executable}' || true
fi

unset DROVER_HOME
if "$app/resources/drover/bin/drover" service status >/dev/null; then
  "$app/resources/drover/bin/drover" service install || echo 'Run "drover service install" to upgrade the service.' >&2
fi
