# For a fork of llvm-project: fails a pull request that adds a miscompilation to the passes below.
# Copy it to .github/workflows, and set the repository variable IRVET_URL to irvet's git URL.
name: irvet

on:
  pull_request:
    paths:
      - llvm/lib/Analysis/**
      - llvm/lib/Transforms/**

permissions:
  contents: read

jobs:
  compare:
    runs-on: ubuntu-24.04
    timeout-minutes: 300
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
      - name: Install irvet
        env:
          IRVET_URL: ${{ vars.IRVET_URL }}
        run: cargo install --locked --git "$IRVET_URL" irvet
      - name: Build opt without and with the change
        run: |
          merge=$(git rev-parse HEAD)
          git checkout --quiet HEAD^1
          cmake -S llvm -B build -G Ninja -DCMAKE_BUILD_TYPE=Release \
            -DLLVM_ENABLE_ASSERTIONS=ON -DLLVM_TARGETS_TO_BUILD=host
          ninja -C build opt
          cp build/bin/opt opt-baseline
          git checkout --quiet "$merge"
          ninja -C build opt
      - name: Look for faults that only the change has
        run: |
          irvet fuzz --opt build/bin/opt --baseline ./opt-baseline --time 10m \
            -p attributor -p function-attrs -p ipsccp -p 'default<O2>' \
            --junit irvet.xml
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: irvet-findings
          path: |
            irvet-findings
            irvet.xml
