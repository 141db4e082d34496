# Checks the Selfdex commits of each pull request against their own contracts.
# Copy it to .github/workflows/, and set two repository variables: SELFDEX_SOURCE, the git
# address of Selfdex, and SELFDEX_REV, the commit of it that you trust.
name: Selfdex audit

on: pull_request

permissions:
  contents: read

jobs:
  audit:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - name: Restore Selfdex
        id: cache
        uses: actions/cache@v5
        with:
          path: ~/.cargo/bin/selfdex
          key: selfdex-${{ runner.os }}-${{ runner.arch }}-${{ vars.SELFDEX_REV }}

      # Before the checkout, so that the pull request's cargo settings have no say in it.
      - name: Build Selfdex
        if: steps.cache.outputs.cache-hit != 'true'
        env:
          SOURCE: ${{ vars.SELFDEX_SOURCE }}
          REV: ${{ vars.SELFDEX_REV }}
        run: |
          rustup update stable --no-self-update
          cargo +stable install --locked --git "$SOURCE" --rev "$REV" selfdex

      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false

      # Add --require to fail on commits that did not come through the gate.
      - name: Audit
        shell: bash
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
          HEAD: ${{ github.event.pull_request.head.sha }}
        run: selfdex audit "$BASE..$HEAD" --format markdown | tee -a "$GITHUB_STEP_SUMMARY"
