# The build context holds run_check, built on a system whose glibc is no newer than this image's.
FROM nvidia/cuda:12.9.1-cudnn-runtime-ubuntu24.04

COPY run_check /usr/local/bin/run_check

# Install the application here, and set its ENV.

# A build has no driver, so this opens the libraries and asks for no GPU.
RUN run_check --gpus 0 --strict

# Will it run on T4s with driver 535, and on H100s with 580?
RUN run_check --assume-gpu T4 --assume-driver 535 --assume-gpu H100 --assume-driver 580
