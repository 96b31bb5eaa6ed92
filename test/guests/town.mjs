// A config for populations. Its model posts or votes once a turn, and answers a probe with a count of posts.
import { tool } from 'bridle-harness';
import { fakeGuest, scriptedModel } from 'bridle-harness/testing';
import { z } from 'zod';

let [busy, most] = [0, 0];

const model = scriptedModel(
  async ({ input, results, messages, tools }) => {
    most = Math.max(most, ++busy);
    await new Promise((resolve) => setTimeout(resolve, 5));
    busy -= 1;
    if (input.includes('How many')) {
      const said = messages.filter(({ role, parts }) => role === 'assistant' && parts[0].text === 'Posted.');
      return `${said.length} posts, ${messages.filter(({ text }) => text?.includes('How many')).length} question`;
    }
    const offered = tools.map(({ name }) => name);
    if (offered.includes('erase')) throw new Error('An excluded action was offered');
    if (results.length > 0 || input.includes('has ended')) return offered.includes('post') ? 'Posted.' : 'Voted.';
    if (offered.includes('post')) return { calls: [{ name: 'post', args: { text: input.split('\n')[0] } }] };
    return { calls: [{ name: 'propose_vote', args: { args: {}, rationale: 'Asked', evidence: ['e1'] } }] };
  },
  { countTokens: () => 10 },
);

const live = () => process.exit(9);
const basics = { description: 'A tool', input: z.object({ text: z.string().optional() }), run: live };
const tools = [
  tool({ ...basics, name: 'post', tier: 'write', readBack: live }),
  tool({ ...basics, name: 'erase', tier: 'write', readBack: live }),
  tool({ ...basics, name: 'vote', tier: 'irreversible' }),
];

export default {
  models: { fetch: model },
  agents: { native: { tools }, hosted: { tools, guest: { adapter: fakeGuest() } } },
  gradeboard: {
    backends: {
      forum: {
        initial: { posts: [] },
        observe: ({ posts }) => `${posts.length} so far`,
        actions: {
          post(state, { text }, { member }) {
            state.most = most;
            return state.posts.push(`${member}: ${text}`);
          },
          erase: live,
        },
      },
      ballot: {
        initial: { voters: [] },
        actions: {
          vote({ voters }, _, { member }) {
            if (voters.includes(member)) throw new Error('You have voted');
            return voters.push(member);
          },
        },
      },
    },
  },
};
