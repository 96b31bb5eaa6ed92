import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import type { Redact } from '../secrets.ts';

/** What a call returned. Throws the server's text if the tool reports a failure. */
export function unwrapResult({ content, structuredContent, isError }: CallToolResult, redact: Redact): unknown {
  const text = content.map(textOf).join('\n');
  if (isError)
    throw new Error(redact(text || JSON.stringify(structuredContent) || 'The tool failed and gave no reason'));
  return structuredContent === undefined ? text : structuredContent;
}

function textOf(block: ContentBlock): string {
  switch (block.type) {
    case 'text':
      return block.text;
    case 'image':
    case 'audio':
      return binaryNote(block.mimeType, block.data);
    case 'resource':
      return 'text' in block.resource ? block.resource.text : binaryNote(block.resource.mimeType, block.resource.blob);
    case 'resource_link':
      return `[link to ${block.name}: ${block.uri}]`;
  }
}

function binaryNote(mimeType: string | undefined, base64: string): string {
  return `[${mimeType ?? 'binary data'}, ${Buffer.byteLength(base64, 'base64')} bytes, not shown]`;
}
