import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { elicitationOf } from '../../common/elicitation';
import type { Prompt } from '../../protocol/session';
import { stringIn } from '../conversation/tool-summary';
import { ElicitationCard } from './elicitation';
import { PermissionCard } from './permission';
import { PlanCard } from './plan';
import { QuestionCard, Questions } from './question';

/** A question that is not shaped as expected is shown as a plain request, with its whole input. */
export function PromptCard({ prompt }: { prompt: Prompt }): VNode {
  return useMemo(() => {
    const questions = prompt.tool === 'AskUserQuestion' ? Questions.safeParse(prompt.input.questions).data : undefined;
    if (questions) return <QuestionCard prompt={prompt} questions={questions} />;
    const asked = elicitationOf(prompt);
    if (asked) return <ElicitationCard prompt={prompt} asked={asked} />;
    if (prompt.tool === 'ExitPlanMode') return <PlanCard prompt={prompt} plan={stringIn(prompt.input, 'plan')} />;
    return <PermissionCard prompt={prompt} />;
  }, [prompt]);
}
