name: Release
on: push
permissions:
  contents: read
  pull-requests: write
  statuses: write
jobs:
  rollout:
    runs-on: ubuntu-latest
    steps:
      # act turns this step into a local copy, and downloads nothing.
      - uses: actions/checkout@v5
      - id: wait
        uses: ./
        with:
          installation: lab
          version: v1.2.0
          charts: web
          kubeconfig: ${{ secrets.KUBECONFIG }}
          timeout: 2m
      - env:
          VERDICT: ${{ steps.wait.outputs.verdict }}
          RUNNING: ${{ fromJSON(steps.wait.outputs.document).deployments[0].runningVersion }}
        run: echo "next step saw $VERDICT at $RUNNING on Node $(node --version)"
