export function Logo() {
  return (
    <span className="flex items-center gap-2 font-semibold text-base tracking-tight">
      <svg viewBox="0 0 24 24" aria-hidden="true" className="size-5.5">
        <rect width="24" height="24" rx="6" fill="#f5a524" />
        <path d="M7 6h11v3H7zm0 4.5h7.5v3H7zM7 15h3v3H7z" fill="#1c1917" />
      </svg>
      Foreman
    </span>
  );
}
