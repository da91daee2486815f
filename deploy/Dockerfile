# Built from the repository's root, by `make image`.
ARG RUST_IMAGE=docker.io/library/rust:1.95-bookworm

FROM ${RUST_IMAGE} AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/src/target \
    hack/static-binary.sh /out/vitals

FROM scratch
LABEL org.opencontainers.image.title="Vitals" \
      org.opencontainers.image.description="Keeps health and status true across a Karmada fleet" \
      org.opencontainers.image.licenses="Apache-2.0"
# For API servers and interpreter webhooks whose certificates come from a public authority.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/vitals /usr/local/bin/
COPY LICENSE /
ENV PATH=/usr/local/bin
USER 65532:65532
EXPOSE 8080 10357
ENTRYPOINT ["vitals"]
