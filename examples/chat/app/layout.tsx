import type { ReactNode } from "react";
import "./style.css";

export const metadata = { title: "Order desk", icons: "data:," };

export default function Layout({ children }: { children: ReactNode }) {
  return (
    <html lang="en">
      <body>
        <header>
          <b>Order desk</b>
          <nav>
            <a href="/table">Tables</a>
            <a href="/">New chat</a>
          </nav>
        </header>
        {children}
      </body>
    </html>
  );
}
