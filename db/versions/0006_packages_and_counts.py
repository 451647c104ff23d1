"""Each run's installed packages, stored once for all the runs that share them, and each result's counts."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "package_set",
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("packages", sa.Text, nullable=False),
    )
    op.add_column("run", sa.Column("package_set", sa.Text, nullable=False, server_default=""))
    op.add_column("result", sa.Column("counts", sa.Text, nullable=False, server_default=""))
