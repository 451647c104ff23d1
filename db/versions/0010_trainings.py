"""When each long case last started, for a runner that keeps no checkpoints."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.create_table(
        "training",
        sa.Column("testbed", sa.Text, primary_key=True),
        sa.Column("case_name", sa.Text, primary_key=True),
        sa.Column("started_on", sa.Date, nullable=False),
        sa.Column("is_finished", sa.Boolean, nullable=False),
    )
