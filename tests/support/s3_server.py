"""An S3-compatible server on loopback, and the environment that points every client at it."""

import logging
from contextlib import contextmanager

import pytest

REGION, KEY, SECRET = "us-east-1", "testing", "testing"


@contextmanager
def s3_bucket(name):
    """Yields `put(key, data)`. Processes started inside reach the bucket as s3://NAME."""
    import boto3
    from moto.server import ThreadedMotoServer

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    try:
        with pytest.MonkeyPatch.context() as patch:
            for variable, value in {
                "AWS_ENDPOINT_URL": endpoint,
                "AWS_REGION": REGION,
                "AWS_DEFAULT_REGION": REGION,
                "AWS_ACCESS_KEY_ID": KEY,
                "AWS_SECRET_ACCESS_KEY": SECRET,
                "AWS_EC2_METADATA_DISABLED": "true",
            }.items():
                patch.setenv(variable, value)
            client = boto3.client(
                "s3",
                endpoint_url=endpoint,
                region_name=REGION,
                aws_access_key_id=KEY,
                aws_secret_access_key=SECRET,
            )
            client.create_bucket(Bucket=name)
            yield lambda key, data: client.put_object(Bucket=name, Key=key, Body=data)
    finally:
        server.stop()
