"""Writes to the databases what would take long, or need a switch, to get in the usual way.

    rows.py neutron|nova DATABASE_URL HOST...
"""

import datetime
import sys
import uuid

import sqlalchemy

service, url, *hosts = sys.argv[1:]
database = sqlalchemy.create_engine(url)

if service == 'neutron':
    from neutron.db.migration.models import head

    # Making the tables from the models is several times quicker than running every migration.
    schema = head.get_metadata()
    schema.create_all(database)
    # A port binds to any host that has a live agent's row. It stays DOWN, since there is no switch.
    now = datetime.datetime.utcnow()
    for host in hosts:
        database.execute(schema.tables['agents'].insert().values(
            id=str(uuid.uuid4()), agent_type='Open vSwitch agent', binary='neutron-openvswitch-agent',
            topic='N/A', host=host, configurations='{}', created_at=now, started_at=now, heartbeat_timestamp=now))
else:
    # This is what "nova-manage cell_v2 discover_hosts" would add once the computes have started.
    for host in hosts:
        database.execute(
            "INSERT INTO host_mappings (cell_id, host) SELECT id, %s FROM cell_mappings WHERE name = 'cell1'", host)
