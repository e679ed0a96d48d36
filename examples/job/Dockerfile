# The image for job.yaml. From the root of the checkout: docker build -f examples/job/Dockerfile -t machinesim .
FROM golang:1.26 AS build
WORKDIR /src
COPY . .
ENV CGO_ENABLED=0 GOTOOLCHAIN=auto MACHINESIM_CACHE=/opt/machinesim
RUN make setup

FROM debian:stable-slim
COPY --from=build /src/bin/machinesim /usr/local/bin/
COPY --from=build /opt/machinesim /opt/machinesim
COPY fixtures/known-failures /opt/known-failures
ENV MACHINESIM_CACHE=/opt/machinesim
USER 65532:65532
ENTRYPOINT ["machinesim"]
