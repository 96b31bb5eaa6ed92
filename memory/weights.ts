/** What each stage of the ranking counts for. `npm run bench -- recall` measures each by setting it to zero. */
export const WEIGHTS = {
  /** The words of the neighbours in a thread, against the memory's own. */
  context: 1,
  /** How well the whole thread matches. */
  thread: 0.3,
  /** The query names the speaker. */
  speaker: 0.6,
  /** The query names the day, month or year of `at`. */
  date: 2,
  /** The query asks when, and the text tells a time. */
  time: 0.3,
  /** In a thread: it opens the thread or tells of its speaker, and does not end in a question. */
  form: 0.12,
  /** A task is phrased as the query is. */
  phrasing: 0.75,
  /** Against a procedure: the query lacks words that most of its tasks have. */
  lacking: 0.12,
  /** Similarity of embeddings. */
  meaning: 1.5,
  /** It has helped together with one of the best matches. */
  links: 0.2,
  usefulness: 0.1,
  /** These two only settle ties, and near ties. */
  class: 0.02,
  recency: 0.001,
};

export type Weights = typeof WEIGHTS;
