"""Under `tracker rehearse`, Python imports this file as it starts, in every process of a trial.

NCCL refuses two ranks on one GPU, unless it believes that they are on different hosts.
"""

import os

if "RANK" in os.environ:
    os.environ["NCCL_HOSTID"] = f"rehearsal-{os.environ['RANK']}"
    os.environ["LOCAL_RANK"] = "0"  # Scripts choose their GPU by it.
