#!/usr/bin/env bash
# The steps of the CI pipeline. Run from the project's folder, on a runner: they discard local changes.
#
#   helm               install the Helm that vendor.lock.json names, if any
#   check              check the rules, and write what would change to slipway-diff.md
#   publish            synthesize the newest commit of the branch, and push dist/
#   release IMAGE CLUSTER   record NAME:TAG for a cluster, then publish
#
# GITOPS_REPO    URL of a separate repository for dist/ (default: this one)
# GITOPS_BRANCH  its branch (default: main)
# SOURCE_BRANCH  the branch of this repository that is published (default: main)
# BASE_REF       the commit whose dist/ a change is compared with (default: HEAD)
set -euo pipefail

source_branch=${SOURCE_BRANCH:-main}
gitops_branch=${GITOPS_BRANCH:-main}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export PATH=$PWD/node_modules/.bin:$HOME/.cache/slipway-helm:$PATH CDK8S_CHECK_UPGRADE=false
export GIT_AUTHOR_NAME=slipway GIT_AUTHOR_EMAIL=slipway@localhost
export GIT_COMMITTER_NAME=slipway GIT_COMMITTER_EMAIL=slipway@localhost

install_helm() {
  [[ -f vendor.lock.json ]] || return 0
  local version platform archive
  version=$(node -p "require('./vendor.lock.json').helm ?? ''")
  [[ -n $version && $(helm version --short 2>/dev/null | sed 's/^v//; s/+.*//' || true) != "$version" ]] || return 0
  platform=$(node -p "process.platform + '-' + process.arch.replace('x64', 'amd64')")
  archive=helm-v$version-$platform.tar.gz
  (
    cd "$scratch"
    curl -fsSLO "${HELM_DOWNLOADS:-https://get.helm.sh}/$archive"
    curl -fsSL "${HELM_DOWNLOADS:-https://get.helm.sh}/$archive.sha256sum" | sha256sum --check
    mkdir -p "$HOME/.cache/slipway-helm"
    tar -xzf "$archive" -C "$HOME/.cache/slipway-helm" --strip-components 1 "$platform/helm"
  )
}

# A clone of the separate repository, which may still be empty.
clone_gitops() {
  rm -rf "$scratch/gitops"
  git clone -q --depth 1 --no-single-branch -- "$GITOPS_REPO" "$scratch/gitops"
  git -C "$scratch/gitops" switch -q "$gitops_branch" 2>/dev/null || git -C "$scratch/gitops" switch -q --orphan "$gitops_branch"
  mkdir -p "$scratch/gitops/dist"
}

take_newest_source() {
  local before
  before=$(git rev-parse HEAD)
  git fetch -q origin "$source_branch"
  git reset -q --hard FETCH_HEAD
  git diff --quiet "$before" HEAD -- package-lock.json || npm ci
  install_helm
}

# commit FOLDER MESSAGE
commit() {
  git -C "$1" add -A .
  git -C "$1" diff --cached --quiet || git -C "$1" commit -q -m "$2"
}

check() {
  local base=("${BASE_REF:-HEAD}")
  if [[ -n ${GITOPS_REPO:-} ]]; then
    clone_gitops
    base=(--base "$scratch/gitops/dist")
  fi
  slipway check --rules-only ${GITHUB_ACTIONS:+--format github}
  slipway diff --format markdown "${base[@]}" | tee slipway-diff.md
}

# Each try starts from the newest commits, so two runs at once never undo each other.
publish() {
  local message=${1:+Release $1 on $2} try
  for try in 1 2 3 4 5 6 7 8; do
    ((try == 1)) || sleep $((RANDOM % try))
    # The output is fetched first: whatever it holds then came from a source no newer than ours.
    [[ -z ${GITOPS_REPO:-} ]] || { clone_gitops; rm -rf dist; ln -s "$scratch/gitops/dist" dist; }
    take_newest_source
    [[ -z $message ]] || slipway images set --cluster "$2" -- "$1"
    npx --yes --package cdk8s-cli@2 cdk8s synth >/dev/null
    [[ -z ${GITOPS_REPO:-} ]] || rm dist
    commit . "${message:-Synthesize}"
    git push -q origin "HEAD:refs/heads/$source_branch" || continue
    [[ -n ${GITOPS_REPO:-} ]] || return 0
    commit "$scratch/gitops" "${message:-Synthesize} ($(git rev-parse --short HEAD))"
    git -C "$scratch/gitops" push -q origin "HEAD:refs/heads/$gitops_branch" && return 0
  done
  echo "error: the push was refused $try times; check that CI may write to the branch" >&2
  return 1
}

case ${1:-} in
  helm) install_helm ;;
  check) check ;;
  publish) publish ;;
  release) publish "${2:?name the image, as NAME:TAG}" "${3:?name the cluster}" ;;
  *) echo "usage: $0 helm | check | publish | release IMAGE CLUSTER" >&2; exit 2 ;;
esac
