# Runs Trimaran's matrix in shards, and merges their results into one report.

.trimaran:
  # Any stage of the pipeline will do: the jobs wait only for what they need.
  stage: test
  image: python:3.13-bookworm
  variables:
    # SET THIS: the URL of Trimaran's wheel for x86_64, or anything else that pip can install it from.
    TRIMARAN_WHEEL: ""
    # The folder of trimaran.toml, from the top of the repository.
    PROJECT_FOLDER: "."
    # GitLab caches only what is inside the checkout.
    XDG_CACHE_HOME: $CI_PROJECT_DIR/.trimaran-ci/cache
    XDG_DATA_HOME: $CI_PROJECT_DIR/.trimaran-ci/data
  before_script:
    - pip install --root-user-action=ignore "${TRIMARAN_WHEEL:?set it at the top of this pipeline}"

trimaran-shard:
  extends: .trimaran
  needs: []
  # For more machines, raise this.
  parallel: 4
  cache:
    key: trimaran-shard-$CI_NODE_INDEX
    # Trimaran's builds; its data folder, with QEMU; the C libraries that zig has built.
    paths: [.trimaran-ci/cache/trimaran, .trimaran-ci/data/trimaran, .trimaran-ci/cache/zig]
    # A red run saves its cache too, so that the fix is quick to try.
    when: always
  script:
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
  needs: [trimaran-shard]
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
