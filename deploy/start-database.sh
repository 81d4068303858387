#!/usr/bin/env bash
# Compose's entrypoint for PostgreSQL: makes up the passwords once, for provision.sql to use.
set -euo pipefail

random() { od -An -N24 -tx1 /dev/urandom | tr -d ' \n'; }

password_of() {
    local file="/secrets/$1/url"
    [ -s "$file" ] || echo "postgresql://traceflow_$1:$(random)@database/traceflow" >"$file"
    sed -E 's/.*:(.*)@.*/\1/' "$file"
}

APP_PASSWORD=$(password_of app)
OWNER_PASSWORD=$(password_of owner)
POSTGRES_PASSWORD=$(random) # Never kept: inside its container the superuser needs none.
export APP_PASSWORD OWNER_PASSWORD POSTGRES_PASSWORD
exec docker-entrypoint.sh postgres -c shared_buffers=256MB -c max_wal_size=2GB
