# Runs Trimaran's matrix in shards, and merges their results into one report.

.trimaran:
  # Any stage of the pipeline will do: the jobs wait only for what they need.
  stage: test
  image: rust:1.95-bookworm
  variables:
    # SET THIS: the Git URL to install Trimaran from. Pin a tag or a commit with URL#REVISION.
    TRIMARAN_SOURCE: ""
    # The folder of trimaran.toml, from the top of the repository.
    PROJECT_FOLDER: "."
    # GitLab caches only what is inside the checkout.
    XDG_CACHE_HOME: $CI_PROJECT_DIR/.trimaran-ci/cache
    XDG_DATA_HOME: $CI_PROJECT_DIR/.trimaran-ci/data
  before_script:
    - export PATH="$CI_PROJECT_DIR/.trimaran-ci/tool/bin:$PATH"

trimaran-install:
  extends: .trimaran
  needs: []
  cache:
    key: trimaran-binary
    paths: [.trimaran-ci/tool]
  script:
    - |
      : "${TRIMARAN_SOURCE:?set it at the top of this pipeline}"
      IFS='#' read -r url revision <<< "$TRIMARAN_SOURCE"
      git clone --quiet "$url" /tmp/trimaran
      git -C /tmp/trimaran checkout --quiet "${revision:-HEAD}"
      commit=$(git -C /tmp/trimaran rev-parse HEAD)
      if ! grep -qsx "$commit" .trimaran-ci/tool/commit; then
        apt-get update
        apt-get install --yes --no-install-recommends \
          llvm-22-dev libpolly-22-dev liblld-22-dev libxml2-dev libzstd-dev libz3-dev
        # Not from your checkout, whose rust-toolchain.toml would choose the compiler.
        (cd /tmp/trimaran && cargo install --locked --force --path cli --root "$CI_PROJECT_DIR/.trimaran-ci/tool")
        echo "$commit" > .trimaran-ci/tool/commit
      fi
  artifacts:
    paths: [.trimaran-ci/tool/bin]
    expire_in: 1 day

trimaran-shard:
  extends: .trimaran
  needs: [trimaran-install]
  # For more machines, raise this.
  parallel: 4
  cache:
    key: trimaran-shard-$CI_NODE_INDEX
    # Trimaran's builds; its data folder, with zig; the C libraries that zig has built.
    paths: [.trimaran-ci/cache/trimaran, .trimaran-ci/data/trimaran, .trimaran-ci/cache/zig]
    # A red run saves its cache too, so that the fix is quick to try.
    when: always
  script:
    - apt-get update
    # pip fetches zig, and the C libraries let QEMU run glibc targets.
    - >-
      apt-get install --yes --no-install-recommends
      python3-pip qemu-user-static libc6-dev-arm64-cross libc6-dev-riscv64-cross
    - cd "$PROJECT_FOLDER"
    # Build your own compiler here, if trimaran.toml names one.
    - trimaran setup
    - >-
      trimaran matrix --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL"
      --json "$CI_PROJECT_DIR/trimaran-results/shard-$CI_NODE_INDEX.json"
  # GitLab refuses an artifact over 100 MB, and the results would go with it. So of the failed
  # cells' files, the largest are left out until the rest fit.
  after_script:
    - |
      total=$(du -sb trimaran-results | cut -f1)
      find "$PROJECT_FOLDER/.trimaran/failed" -type f -printf '%s %p\0' 2>/dev/null | sort -zn |
        while IFS=' ' read -rd '' size file; do
          total=$((total + size + 1000))
          [ "$total" -le 90000000 ] || rm -v -- "$file"
        done || true
  artifacts:
    when: always
    paths: [trimaran-results, "$PROJECT_FOLDER/.trimaran/failed"]
    expire_in: 1 week

# This job is red if a cell failed or a shard is missing.
trimaran-report:
  extends: .trimaran
  needs: [trimaran-install, trimaran-shard]
  when: always
  script:
    - >-
      trimaran report trimaran-results/*.json --junit trimaran-report/junit.xml
      --json trimaran-report/results.json --html trimaran-report/report.html
  artifacts:
    when: always
    paths: [trimaran-report]
    reports:
      junit: trimaran-report/junit.xml
