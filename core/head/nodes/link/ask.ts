import { answerSchemas, type AnswerTo, type Question } from '../../../contract/node-questions.ts';
import { Refusal } from '../../../model/refusal.ts';
import type { ClusterNode } from '../registry/cluster-node.ts';
import { whyNoLink } from './no-link.ts';

/** Asks a node a question. Rejects with a `Refusal` if it gives no valid answer. */
export async function ask<Asked extends Question>(node: ClusterNode, question: Asked): Promise<AnswerTo<Asked>> {
  if (!node.link) throw new Refusal('conflict', whyNoLink(node));
  const { answer, failure } = await node.link.questions.ask(question);
  const parsed = answerSchemas[question.type].safeParse(answer);
  if (failure === null && parsed.success) return parsed.data as AnswerTo<Asked>;
  const cause = failure?.replace(/\.$/, '') ?? 'its answer is not valid';
  throw new Refusal('conflict', `Node ${node.name} could not do that: ${cause}.`);
}
