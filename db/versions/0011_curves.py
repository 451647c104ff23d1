"""Each result's curves of the loss."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("result", sa.Column("curves", sa.Text, nullable=False, server_default=""))
