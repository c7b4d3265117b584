version: 2
updates:
  - package-ecosystem: github-actions
    directory: /
    schedule:
      interval: weekly
    groups:
      actions:
        patterns: ['*']

  - package-ecosystem: npm
    directory: /
    schedule:
      interval: weekly
    groups:
      minor:
        update-types: [minor, patch]
    ignore:
      # typescript-eslint does not support TypeScript 7.
      - dependency-name: typescript
        update-types: [version-update:semver-major, version-update:semver-minor]
      # The tests and the command line run on Node 20, which their next major versions leave behind.
      - dependency-name: fast-check
        update-types: [version-update:semver-major]
      - dependency-name: '@types/node'
        update-types: [version-update:semver-major]
