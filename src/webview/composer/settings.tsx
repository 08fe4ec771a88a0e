// The message box's toolbar: what the session runs with, and what it has used.
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { effortLabel, modeLabel } from '../../common/labels';
import { formatCost } from '../../common/text';
import { describePlanLimits } from '../../common/turn-words';
import { GetContextUsage } from '../../protocol/direct';
import { DEFAULT_EFFORT, PickEffort } from '../../protocol/effort';
import { PickModel } from '../../protocol/panel';
import type { SessionView } from '../../protocol/session';
import type { PlanLimit } from '../../protocol/turn';
import { call } from '../host';
import { useNow } from '../state/clock';
import { details } from '../state/conversation';
import { act, attempt } from '../state/session';
import { useSelected } from '../state/store';
import { Icon } from '../ui/controls';

/** From here on `claude` may compact at any time. */
const NEARLY_FULL_PERCENT = 80;

export function Settings({ session }: { session: SessionView }): VNode {
  const model = useSelected(details, (now) => now.modelName ?? now.model ?? undefined);
  const mode = session.permissionMode ?? 'default';
  return (
    <>
      <Picker
        name="Permission mode"
        value={modeLabel(mode)}
        risky={mode === 'bypassPermissions'}
        onClick={() => act('pickMode')}
      />
      <Picker name="Model" value={model ?? 'Choose…'} onClick={() => attempt(call(PickModel, { current: model }))} />
      <Picker
        name="Effort"
        // Without a level it would read like the mode “Auto”.
        text={session.effort ? undefined : 'Effort'}
        value={effortLabel(session.effort ?? DEFAULT_EFFORT)}
        onClick={() => attempt(call(PickEffort, { model: details.value.model ?? undefined }))}
      />
    </>
  );
}

function Picker(props: { name: string; value: string; text?: string; risky?: boolean; onClick: () => void }): VNode {
  const label = `${props.name}: ${props.value}`;
  return (
    <button type="button" class="picker" aria-label={label} title={label} onClick={props.onClick}>
      {props.risky && <Icon name="warning" />}
      <span>{props.text ?? props.value}</span>
      <Icon name="chevron-down" />
    </button>
  );
}

export function Usage({ session }: { session: SessionView }): VNode {
  const model = useSelected(details, (now) => now.model);
  const { live, status, costUsd, conversationId } = session;
  const [usage, setUsage] = useState<{ tokens: number; maxTokens: number }>();
  const ready = live && status !== 'starting';
  useEffect(() => {
    // It is only a figure to glance at, so on a failure the last one stays.
    if (ready) call(GetContextUsage, {}).then(setUsage, console.warn);
  }, [ready, status === 'idle', costUsd, conversationId, model]);
  return (
    <>
      <PlanUsage limits={session.planLimits} />
      {usage && usage.maxTokens > 0 && <ContextMeter {...usage} />}
      {costUsd ? (
        <span class="cost" title="What this session has cost at API prices">
          {formatCost(costUsd)}
        </span>
      ) : null}
    </>
  );
}

/** The limit that is nearest to being reached. Its tooltip has them all. */
function PlanUsage({ limits }: { limits: PlanLimit[] }): VNode | null {
  const now = useNow();
  const used = limits.flatMap((limit) => (limit.resetsAt > now ? limit.used : []));
  if (used.length === 0) return null;
  const text = describePlanLimits(limits, now).join('\n');
  return (
    <span class="cost" role="img" aria-label={text} title={text}>
      Plan {Math.round(Math.max(...used) * 100)}%
    </span>
  );
}

function ContextMeter({ tokens, maxTokens }: { tokens: number; maxTokens: number }): VNode {
  const percent = Math.min(100, Math.round((tokens / maxTokens) * 100));
  const text = `${tokens.toLocaleString()} of ${maxTokens.toLocaleString()} tokens`;
  return (
    <span
      class={percent >= NEARLY_FULL_PERCENT ? 'meter full' : 'meter'}
      role="meter"
      aria-label="Context used"
      aria-valuenow={percent}
      aria-valuetext={text}
      title={`Context used: ${text}`}
    >
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <circle cx="8" cy="8" r="6" />
        <circle cx="8" cy="8" r="6" pathLength={100} stroke-dasharray={`${percent} 100`} />
      </svg>
      <span>{percent}%</span>
    </span>
  );
}
