language: typescript
app: node node_modules/typescript/bin/tsc && node lib/main.js
# cdk8s empties this folder before each run, so it must not be dist/.
output: .stage
