name: slipway

on:
  pull_request:
  push:
    branches: [main]
  # A build pipeline releases an image with: gh workflow run slipway -f image=NAME:TAG -f cluster=NAME
  workflow_dispatch:
    inputs:
      image:
        description: The image to release, as NAME:TAG
        required: true
      cluster:
        description: The cluster that gets it
        required: true

permissions:
  contents: read

jobs:
  check:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: npm ci
      - run: bash ci/gitops.sh helm
      - run: bash ci/gitops.sh check
        env:
          BASE_REF: ${{ github.event.pull_request.base.sha }}
          # Only if dist/ lives in a separate repository: its URL, with a token that can read it.
          GITOPS_REPO: ${{ secrets.GITOPS_REPO_READ }}
      - if: ${{ !cancelled() }}
        run: '[ ! -f slipway-diff.md ] || cat slipway-diff.md >>"$GITHUB_STEP_SUMMARY"'

  publish:
    if: github.event_name != 'pull_request'
    runs-on: ubuntu-latest
    permissions:
      contents: write
    env:
      # Only if dist/ lives in a separate repository: its URL, with a token that can write to it.
      GITOPS_REPO: ${{ secrets.GITOPS_REPO }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: npm ci
      - if: github.event_name == 'push'
        run: bash ci/gitops.sh publish
      - if: github.event_name == 'workflow_dispatch'
        run: bash ci/gitops.sh release "$IMAGE" "$CLUSTER"
        env:
          IMAGE: ${{ inputs.image }}
          CLUSTER: ${{ inputs.cluster }}
