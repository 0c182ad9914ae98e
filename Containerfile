# An image for CI jobs: puppet-impact, git for modules and merges, and curl and jq for posting a comment.
#
#   podman build --build-arg VERSION=1.2.0 -t puppet-impact .
#   docker build --build-arg VERSION=1.2.0 -t puppet-impact -f Containerfile .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN CGO_ENABLED=0 go build -trimpath -buildvcs=false -ldflags "-s -w -X puppet-impact/internal/cli.release=$VERSION" -o /out/ ./cmd/puppet-impact

FROM debian:13-slim
RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates curl git jq openssh-client \
  && rm -rf /var/lib/apt/lists/*
COPY --from=build /out/puppet-impact /usr/local/bin/
WORKDIR /repo
# There is no ENTRYPOINT, since CI systems start a shell in the image.
CMD ["puppet-impact", "--help"]
