// Lets Bridle find its optional peer in this folder, as it would in a user's project.
import { register } from 'node:module';
import { isMainThread } from 'node:worker_threads';

if (isMainThread) register(import.meta.url);

export function resolve(specifier, context, next) {
  return next(
    specifier,
    specifier === '@huggingface/transformers' ? { ...context, parentURL: import.meta.url } : context,
  );
}
