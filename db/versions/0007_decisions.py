"""What people have decided, the commands that they gave in comments, and which runs are of past commits."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "decision",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("content", sa.Text, nullable=False),
    )
    op.create_table(
        "request",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("is_closed", sa.Boolean, nullable=False),
        sa.Column("content", sa.Text, nullable=False),
    )
    op.add_column("run", sa.Column("is_backfill", sa.Boolean))
