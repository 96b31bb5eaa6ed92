import { Chat } from '@ai-sdk/react';
import {
  DefaultChatTransport,
  lastAssistantMessageIsCompleteWithApprovalResponses as hasDecided,
  lastAssistantMessageIsCompleteWithToolCalls as hasResults,
} from 'ai';

/** `api` ends in /v1/chat or /v1/customer/chat. */
export async function openChat(api: string, token: string, id: string) {
  const headers = { authorization: `Bearer ${token}` };
  const restored = await fetch(`${api}/${encodeURIComponent(id)}/messages`, { headers });
  const chat = new Chat({
    id,
    messages: (await restored.json()).messages,
    transport: new DefaultChatTransport({ api, headers }),
    sendAutomaticallyWhen: (state) => hasResults(state) || hasDecided(state),
    onToolCall({ toolCall: { toolName: tool, toolCallId } }) {
      if (tool === 'get_time_zone') void chat.addToolOutput({ tool, toolCallId, output: { zone: 'Europe/Oslo' } });
    },
  });
  return chat;
}
