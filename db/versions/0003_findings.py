"""What measuring again showed about each incident."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "finding",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("night", sa.Date, nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("testbed", "kind", "members", "content")),
    )
