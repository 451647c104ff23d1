"""What each trial cost its night, and in which round and shard it ran."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("trial", sa.Column("spent_s", sa.Double))
    op.add_column("trial", sa.Column("round", sa.Integer, nullable=False, server_default="1"))
    op.add_column("trial", sa.Column("shard", sa.Text, nullable=False, server_default=""))
