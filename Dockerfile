# The `bridle` command in a project at /app, with no config. docs/guides/operations.md says how to add yours.
ARG NODE_IMAGE=node:24.18.0-bookworm-slim

FROM ${NODE_IMAGE} AS build
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm pack --silent && mv bridle-harness-*.tgz bridle-harness.tgz

FROM ${NODE_IMAGE}
# Temporal's client trusts the system's certificates, and the slim image has none. Guests are confined by bubblewrap.
RUN apt-get update && apt-get install --yes --no-install-recommends bubblewrap ca-certificates && rm -rf /var/lib/apt/lists/*
ENV NODE_ENV=production PATH=/app/node_modules/.bin:$PATH
WORKDIR /app
RUN chown node:node .
USER node
# With the lock file, npm takes the versions that Bridle is tested on.
COPY --from=build --chown=node:node /source/bridle-harness.tgz /source/package-lock.json ./
RUN echo '{ "type": "module" }' > package.json \
  && npm install --ignore-scripts --no-audit --no-fund ./bridle-harness.tgz \
    @a2a-js/sdk@1 @modelcontextprotocol/server@2 @modelcontextprotocol/node@2 \
  && npm cache clean --force
ENTRYPOINT ["bridle"]
CMD ["--help"]
