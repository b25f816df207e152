#!/bin/bash
#SBATCH --job-name=cuda-compare
#SBATCH --ntasks-per-node=1
#SBATCH --time=10
#
# Finds the odd node. Submit it from a folder that the nodes share, with run_check on the PATH:
#
#   sbatch --nodes=16 --gpus-per-node=8 slurm-compare.sbatch --gpus 8 --for torch
#
# The arguments go to run_check. The job fails unless all nodes are alike and work.
set -euo pipefail

folder=snapshots-$SLURM_JOB_ID
mkdir "$folder"
# A node that hangs or dies leaves its file empty, and compare then names it.
for node in $(scontrol show hostnames); do
  touch "$folder/$node.json"
done

# shellcheck disable=SC2016 # Each node expands its own name.
srun --kill-on-bad-exit=0 --no-kill --wait=0 --time=8 \
  sh -c 'exec run_check snapshot -o "$0/$SLURMD_NODENAME.json" "$@"' "$folder" "$@" || true

run_check compare "$folder"
# Nodes that are alike may all be broken.
run_check --from "$folder/$node.json"
