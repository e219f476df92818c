# From the repository's root: docker build -f deploy/Dockerfile --target cpu -t jointedi:cpu .
FROM python:3.12-slim AS source
WORKDIR /source
COPY . .

FROM source AS cpu-build
RUN sh deploy/install.sh /opt/jointedi .[registry]

# torch brings its own CUDA libraries, and the container runtime the driver.
FROM source AS cuda-build
RUN sh deploy/install.sh /opt/jointedi .[train]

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

FROM runtime AS cpu
COPY --from=cpu-build /opt/jointedi /opt/jointedi
