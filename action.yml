name: Trimaran
description: Installs Trimaran, zig and QEMU, restores their caches, and runs the test matrix

inputs:
  args:
    description: More arguments for `trimaran matrix`. Quotes group words, and nothing is expanded
    default: ""
  targets:
    description: The targets to prepare and run, in place of those of trimaran.toml
    default: ""
  working-directory:
    description: The folder of trimaran.toml
    default: "."
  downloads:
    description: The URL of a folder with the release's files, in place of this repository's release
    default: ""

runs:
  using: composite
  steps:
    - name: Install Trimaran
      shell: bash
      env:
        DOWNLOADS: ${{ inputs.downloads }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
      run: '"$GITHUB_ACTION_PATH/packaging/action/install.sh"'

    # Jobs that run different things each keep a cache of their own.
    - name: Name the cache
      id: name
      shell: bash
      env:
        INPUTS: ${{ toJSON(inputs) }}
      run: |
        job=$(sha256sum <<< "$GITHUB_WORKFLOW $GITHUB_JOB $INPUTS" | cut -c1-16)
        {
          echo "prefix=trimaran-$RUNNER_ARCH-$job-"
          echo "folders<<END"
          echo "${TRIMARAN_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/trimaran}"
          echo "${XDG_DATA_HOME:-$HOME/.local/share}/trimaran"
          echo "${ZIG_GLOBAL_CACHE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/zig}"
          echo END
        } >> "$GITHUB_OUTPUT"

    - uses: actions/cache/restore@v5
      id: cache
      with:
        path: ${{ steps.name.outputs.folders }}
        key: ${{ steps.name.outputs.prefix }}${{ github.sha }}
        restore-keys: ${{ steps.name.outputs.prefix }}

    - name: Run the matrix
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_TARGETS: ${{ inputs.targets }}
      run: '"$GITHUB_ACTION_PATH/packaging/action/matrix.sh"'

    # A red run saves its cache too, so that the fix is quick to try.
    - uses: actions/cache/save@v5
      if: ${{ !cancelled() && steps.cache.outcome == 'success' && steps.cache.outputs.cache-hit != 'true' }}
      with:
        path: ${{ steps.name.outputs.folders }}
        key: ${{ steps.cache.outputs.cache-primary-key }}
