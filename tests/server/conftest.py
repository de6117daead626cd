import pytest

from tests.server.processes import Server


@pytest.fixture
def start_server(tmp_path):
    """`start_server("serve", "--store", folder, token=TOKEN)` gives a running `Server`, which ends with the test."""
    servers = []

    def start(*arguments, **options):
        servers.append(Server(tmp_path / f"server-{len(servers)}.log", *arguments, **options))
        return servers[-1]

    yield start
    for server in servers:
        server.kill()
