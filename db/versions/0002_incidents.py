"""Incidents, their state on each night, and what people accepted."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "incident",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("key", sa.Text, nullable=False),
        sa.UniqueConstraint("key", name="uq_incident"),
    )
    link = sa.ForeignKey("incident.id", name="fk_incident_state_incident_id")
    op.create_table(
        "incident_state",
        sa.Column("incident_id", sa.Integer, link, primary_key=True),
        sa.Column("night", sa.Date, primary_key=True),
        sa.Column("content", sa.Text, nullable=False),
    )
    op.create_table(
        "acceptance",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("night", sa.Date, nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("testbed", "kind", "members", "note")),
    )
