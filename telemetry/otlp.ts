import {
  defaultResource,
  detectResources,
  envDetector,
  hostDetector,
  resourceFromAttributes,
} from '@opentelemetry/resources';
import { BatchSpanProcessor, NodeTracerProvider, type SpanExporter } from '@opentelemetry/sdk-trace-node';
import { errorFields, type Logger } from '../core/logger.ts';
import { HARNESS_VERSION } from '../core/version.ts';
import { BridleError } from '../values/errors.ts';
import { withinTime } from '../values/time.ts';

const EXPORTERS = new Map<string, () => Promise<{ OTLPTraceExporter: new () => SpanExporter }>>([
  ['http/protobuf', () => import('@opentelemetry/exporter-trace-otlp-proto')],
  ['http/json', () => import('@opentelemetry/exporter-trace-otlp-http')],
  ['grpc', () => import('@opentelemetry/exporter-trace-otlp-grpc')],
]);

/** A collector that is down must not hold up a shutdown. */
const FLUSH_TIMEOUT_MS = 3000;

/** Registers a provider for the process, so that tools' own spans go the same way. Gives the function that flushes it. */
export async function registerOtlp(logger: Logger): Promise<() => Promise<void>> {
  const { env } = process;
  const variable = `OTEL_EXPORTER_OTLP_${env.OTEL_EXPORTER_OTLP_TRACES_PROTOCOL ? 'TRACES_' : ''}PROTOCOL`;
  const load = EXPORTERS.get(env[variable] || 'http/protobuf');
  if (!load)
    throw new BridleError('invalid_config', `${variable}: expected one of ${[...EXPORTERS.keys()].join(', ')}`);
  const exporter = new (await load()).OTLPTraceExporter();

  const provider = new NodeTracerProvider({
    resource: defaultResource()
      .merge(resourceFromAttributes({ 'service.name': 'bridle', 'service.version': HARNESS_VERSION }))
      .merge(resourceFromAttributes({ 'process.pid': process.pid }))
      .merge(detectResources({ detectors: [hostDetector, envDetector] })),
    spanProcessors: [new BatchSpanProcessor(complaining(exporter, logger))],
  });
  provider.register();
  return () => withinTime(FLUSH_TIMEOUT_MS, () => provider.forceFlush()).catch(() => {});
}

/** The SDK drops a batch without a word. This warns once for each outage. */
function complaining(exporter: SpanExporter, logger: Logger): SpanExporter {
  let failing = false;
  return {
    export: (spans, done) =>
      exporter.export(spans, (result) => {
        const failed = result.code !== 0;
        if (failed && !failing) logger.warn(errorFields(result.error), 'Could not export spans');
        failing = failed;
        done(result);
      }),
    forceFlush: async () => exporter.forceFlush?.(),
    shutdown: () => exporter.shutdown(),
  };
}
