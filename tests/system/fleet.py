"""Several machines that share nothing but one PostgreSQL, one bucket and one key."""

import os
import secrets
import subprocess
from contextlib import contextmanager

import boto3
from django.conf import settings

from evaluation.benchmarks.installation import Installation
from tests.s3_server import KEYS
from traceflow.site.postgres import EmbeddedPostgres

PUBLIC_URL = "https://faults.example"


@contextmanager
def machine(**environment):
    made = Installation(**environment)
    try:
        yield made
    finally:
        made.remove()


@contextmanager
def outside_database():
    """Yields the settings for a server that was prepared as the manual says."""
    with machine() as host, (server := EmbeddedPostgres(host.home / "postgres")).running():
        psql = [settings.POSTGRES_PROGRAMS / "bin/psql", "-q", "-h", server.run, "-U", "postgres"]
        # The embedded server comes with a database of that name.
        script = ["-c", "DROP DATABASE traceflow", "-f", settings.ASSETS / "deploy/provision.sql"]
        passwords = {"APP_PASSWORD": secrets.token_hex(), "OWNER_PASSWORD": secrets.token_hex()}
        subprocess.run([*psql, *script], env=os.environ | passwords, check=True)
        address = f"/traceflow?host={server.run}"
        yield {
            "DATABASE_URL": f"postgresql://traceflow_app@{address}",
            "DATABASE_ADMIN_URL": f"postgresql://traceflow_owner@{address}",
        }


def new_bucket(address):
    access, secret = KEYS["accessKey"], KEYS["secretKey"]
    s3 = boto3.client(
        "s3", endpoint_url=address, aws_access_key_id=access, aws_secret_access_key=secret
    )
    s3.create_bucket(Bucket="originals")
    return {
        "S3_BUCKET": "originals",
        "S3_ENDPOINT_URL": address,
        "S3_ACCESS_KEY": access,
        "S3_SECRET_KEY": secret,
    }
