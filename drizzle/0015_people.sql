ALTER TABLE "changes" ADD COLUMN "previous" jsonb;--> statement-breakpoint
ALTER TABLE "jobs" ADD COLUMN "is_assignee_only" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "jobs" ADD COLUMN "fair_share" jsonb;