# Let the job token push (Settings > CI/CD > Job token permissions).
# If dist/ lives in a separate repository, set the masked variable GITOPS_REPO to its URL, with a token.
# A build pipeline releases an image by triggering this one with the variables IMAGE (NAME:TAG) and CLUSTER.

default:
  image: node:22
  before_script:
    - npm ci

variables:
  SOURCE_BRANCH: $CI_DEFAULT_BRANCH

check:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
    BASE_REF: $CI_MERGE_REQUEST_DIFF_BASE_SHA
  script:
    - bash ci/gitops.sh helm
    - bash ci/gitops.sh check
  artifacts:
    when: always
    expose_as: What would change
    paths: [slipway-diff.md]

publish:
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && $IMAGE == null
  script:
    - bash ci/gitops.sh publish

release:
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && $IMAGE
  script:
    - bash ci/gitops.sh release "$IMAGE" "$CLUSTER"
