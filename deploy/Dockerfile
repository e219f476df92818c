# From the repository's root: docker build -f deploy/Dockerfile --target cpu -t jointedi:cpu .
FROM python:3.12-slim AS source
WORKDIR /source
COPY . .

FROM source AS cpu-build
RUN sh deploy/install.sh /opt/jointedi .[parquet,registry]

# torch brings its own CUDA libraries, and the container runtime the driver. This release's wheel is built for CUDA 13.0,
# which needs NVIDIA driver 580 or later and a GPU from Turing (T4) on. Change docs/deployment.md with it.
FROM source AS cuda-build
RUN sh deploy/install.sh /opt/jointedi .[train] torch==2.11.0

FROM python:3.12-slim AS runtime
RUN useradd --uid 10001 --user-group --home-dir /tmp jointedi && install -d -o jointedi -g jointedi /state
ENV PATH=/opt/jointedi/bin:$PATH JOINTEDI_STATE_DIR=/state
USER 10001:10001
WORKDIR /tmp
ENTRYPOINT ["jointedi"]

# For a GPU worker, and for retraining with or without a GPU.
FROM runtime AS cuda
COPY --from=cuda-build /opt/jointedi /opt/jointedi
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
# GKE mounts the driver's libraries and nvidia-smi here, and does not tell the loader.
ENV LD_LIBRARY_PATH=/usr/local/nvidia/lib64 PATH=$PATH:/usr/local/nvidia/bin

FROM runtime AS cpu
COPY --from=cpu-build /opt/jointedi /opt/jointedi
