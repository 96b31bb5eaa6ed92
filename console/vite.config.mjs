import { VitePWA } from 'vite-plugin-pwa';

const icon = (src, sizes, type) => ({ src, sizes, type });

/** The service worker has a build of its own, which would write to standard output. */
const quiet = { name: 'quiet', config: () => ({ logLevel: 'error' }) };

export default {
  base: '/console/',
  logLevel: 'warn',
  build: {
    outDir: '../dist/console',
    emptyOutDir: true,
    // The content security policy allows no data: URL.
    assetsInlineLimit: 0,
    license: { fileName: 'licenses.md' },
    reportCompressedSize: false,
    // One script, so that a page which has never been opened still opens offline, and after an upgrade.
    chunkSizeWarningLimit: 1000,
    rolldownOptions: { checks: { moduleLevelDirective: false, pluginTimings: false } },
  },
  plugins: [
    VitePWA({
      strategies: 'injectManifest',
      srcDir: '.',
      filename: 'service-worker.ts',
      injectRegister: false,
      injectManifest: {
        rollupFormat: 'iife',
        globPatterns: ['**/*.{html,js,css,svg}', '**/*-latin-wght-*.woff2'],
        buildPlugins: { vite: [quiet] },
      },
      manifest: {
        name: 'Bridle',
        short_name: 'Bridle',
        description: 'Review, follow and audit agent sessions',
        theme_color: '#16181d',
        background_color: '#16181d',
        icons: [icon('icon.svg', 'any', 'image/svg+xml'), icon('icon-512.png', '512x512', 'image/png')],
      },
    }),
  ],
};
