name: release
on:
  release:
    types: [published]
permissions:
  contents: write
jobs:
  archive:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with: { persist-credentials: false }
      - run: sudo apt-get update && sudo apt-get install --yes musl-tools
      - run: make dist
      - name: Attach the archive, which the action finds by the release's tag
        env:
          GH_TOKEN: ${{ github.token }}
          TAG: ${{ github.event.release.tag_name }}
        run: gh release upload "$TAG" "target/dist/suitelab-${TAG#v}-x86_64-linux.tar.gz"{,.sha256}
