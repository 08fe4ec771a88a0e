// `/btw`. Questions and answers live in the page alone, and each question is asked with those before it.
import { messageOf } from '../../protocol/errors';
import { AskSideQuestion } from '../../protocol/slash-commands';
import { call } from '../host';
import { facts } from '../state/session';
import { Store } from '../state/store';
import { answer } from './state';

const MAX_KEPT = 20;

/** It has neither `response` nor `error` while Claude is answering. */
export interface SideQuestion {
  question: string;
  conversationId: string | null | undefined;
  response?: string;
  error?: string;
}

export const sideQuestions = new Store<SideQuestion[]>([]);

/** With no question, shows the earlier ones again. */
export function askSideQuestion(question: string): void {
  const conversationId = facts.value.session?.conversationId;
  const earlier = sideQuestions.value.filter((other) => other.conversationId === conversationId).slice(1 - MAX_KEPT);
  if (!question && earlier.length === 0) throw new Error('Write the question after /btw.');
  answer.set({ is: 'sideQuestions' });
  if (!question) return;

  const asked = { question, conversationId };
  sideQuestions.set([...earlier, asked]);
  const settle = (outcome: Partial<SideQuestion>): void =>
    sideQuestions.set(sideQuestions.value.map((other) => (other === asked ? { ...asked, ...outcome } : other)));
  const history = earlier.flatMap(({ question, response }) => (response ? { question, response } : []));
  call(AskSideQuestion, { question, history }).then(
    (response) => settle({ response }),
    (error: unknown) => settle({ error: messageOf(error) }),
  );
}
