# A nightly campaign in four shards, which fails only for faults that are not in known-faults/.
# Copy it to .github/workflows, and set the repository variable IRVET_URL to irvet's git URL.
# The folder known-faults/ must exist. For LLVM 22, start it as a copy of irvet's corpus/found.
name: irvet nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  IRVET_URL: ${{ vars.IRVET_URL }}

jobs:
  fuzz:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    container: rust:bookworm
    strategy:
      fail-fast: false
      matrix:
        shard: [0, 1, 2, 3]
    steps:
      - uses: actions/checkout@v4
      - name: Install the toolchain under test, and irvet
        run: |
          apt-get update && apt-get install --yes llvm-22
          cargo install --locked --git "$IRVET_URL" irvet
      - name: Run one shard
        env:
          SHARD: ${{ matrix.shard }}
        # Status 1 is a finding, which the merged report answers for.
        run: |
          irvet fuzz --opt opt-22 -p attributor -p 'default<O2>' --time 1h \
            --seed "$GITHUB_RUN_NUMBER" --shard "$SHARD/4" --known known-faults || [ $? = 1 ]
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: irvet-findings

  report:
    needs: fuzz
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: shards
      - name: Install irvet
        run: cargo install --locked --git "$IRVET_URL" irvet
      - name: Merge the shards
        run: irvet report shards -o report --junit irvet.xml
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: report
          path: |
            report
            irvet.xml
