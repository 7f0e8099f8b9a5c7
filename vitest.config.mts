import { defineConfig } from 'vitest/config';

// Tests run the compiled lib/, as users do.
const compiled = { deps: { external: [/\/lib\/.*\.js$/] } };
const MINUTE = 60_000;

export default defineConfig({
  test: {
    globalSetup: 'test/support/build.ts',
    projects: [
      {
        test: {
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: ['test/real/**'],
          server: compiled,
          testTimeout: 2 * MINUTE,
          hookTimeout: 2 * MINUTE,
        },
      },
      {
        test: {
          name: 'real',
          include: ['test/real/**/*.test.ts'],
          server: compiled,
          testTimeout: 8 * MINUTE,
          hookTimeout: 8 * MINUTE,
        },
      },
    ],
  },
});
