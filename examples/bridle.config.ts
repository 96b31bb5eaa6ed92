// The least that `bridle serve` and `bridle worker` start with. The top of docker-compose.temporal.yml uses it.
import { defineConfig } from 'bridle-harness';

export default defineConfig({
  // The model comes from ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY, or BRIDLE_MODEL_URL with BRIDLE_MODEL.
  instructions: 'You are a helpful assistant.',
});
